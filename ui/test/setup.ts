// Gives jsdom the little layout that the page measures, and clears the page between tests.
import "@testing-library/jest-dom/vitest";
import { cleanup, configure } from "@testing-library/react";
import { afterEach, vi } from "vitest";

configure({ asyncUtilTimeout: 15_000 });
afterEach(cleanup);

const nothing = (): void => undefined;
vi.stubGlobal(
  "ResizeObserver",
  class {
    observe = nothing;
    unobserve = nothing;
    disconnect = nothing;
  },
);

for (const [name, value] of Object.entries({
  clientWidth: 800,
  offsetWidth: 800,
  clientHeight: 302,
  offsetHeight: 302,
})) {
  Object.defineProperty(HTMLElement.prototype, name, { value });
}
Object.assign(Element.prototype, {
  scrollTo: nothing,
  scrollIntoView: nothing,
  getAnimations: () => [],
  // Away from the origin, where simulated clicks would otherwise grab every pane divider.
  getBoundingClientRect: () => new DOMRect(100, 100, 800, 302),
});
Object.assign(Range.prototype, { getClientRects: () => [], getBoundingClientRect: () => new DOMRect() });
document.elementFromPoint = () => null;
