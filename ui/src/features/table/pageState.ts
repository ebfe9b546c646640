// State that outlives a page of a table's tab, so that the user finds it again after a look at another page.
import { create } from "zustand";

const useValues = create<Record<string, unknown>>(() => ({}));

export interface PageState<T> {
  useValue: (tabId: number) => T;
  set: (tabId: number, value: T) => void;
}

export function pageState<T>(name: string, initial: T): PageState<T> {
  return {
    useValue: (tabId) => useValues((values) => (values[`${name} ${tabId}`] as T | undefined) ?? initial),
    set: (tabId, value) => useValues.setState({ [`${name} ${tabId}`]: value }),
  };
}
