// Components whose code loads when the first of them is shown, so that the window need not wait for it.
import { useEffect, type ComponentType, type ReactNode } from "react";
import { create } from "zustand";

/** React's own `lazy` would hold back what has loaded until its fallback had been shown for 300 ms. */
export function deferred<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  fallback: ReactNode = null,
): ComponentType<Props> {
  const useCode = create<{ Loaded?: ComponentType<Props>; failure?: Error }>(() => ({}));
  return function Deferred(props: Props): ReactNode {
    const { Loaded, failure } = useCode();
    useEffect(() => {
      load().then(
        (Loaded) => useCode.setState({ Loaded }),
        (failure: Error) => useCode.setState({ failure }),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    if (failure) throw failure;
    return fallback;
  };
}
