// Work that a component starts once, when it appears.
import { useEffect, useEffectEvent } from "react";

export function useStart(work: () => Promise<void>): void {
  const start = useEffectEvent(() => void work());
  useEffect(() => {
    // The wait skips the mount that strict mode takes back.
    const timer = setTimeout(start);
    return () => clearTimeout(timer);
  }, []);
}
