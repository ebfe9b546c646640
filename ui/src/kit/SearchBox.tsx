// A field that narrows the list beside it. Escape empties it.
import { Search } from "lucide-react";
import type { ReactNode, Ref } from "react";
import { Input, SearchField } from "react-aria-components";

interface Props {
  ref?: Ref<HTMLInputElement>;
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchBox({ ref, label, ...field }: Props): ReactNode {
  return (
    <SearchField {...field} className="search-box" aria-label={label}>
      <Search />
      <Input ref={ref} className="input" placeholder={label} spellCheck={false} autoComplete="off" />
    </SearchField>
  );
}
