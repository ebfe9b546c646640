// Starts the page.
import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./kit/theme.css";
import "./kit/controls.css";
import "./kit/fields.css";
import "./kit/surfaces.css";
import "./kit/states.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { restoreKept } from "./backend/kept";
import { queryClient, read } from "./backend/queries";
import { publishStyleNonce } from "./kit/styleNonce";
import { App } from "./shell/App";

publishStyleNonce();
// With these at hand, the page is laid out once and its first frame can be used.
void Promise.allSettled([
  restoreKept(),
  queryClient.prefetchQuery(read("list_catalogs", null)),
  document.fonts.load(getComputedStyle(document.body).font),
]).then(() =>
  createRoot(document.getElementById("root")!).render(
    <StrictMode>
      <App />
    </StrictMode>,
  ),
);
