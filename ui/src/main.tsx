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
import { publishStyleNonce } from "./kit/styleNonce";
import { App } from "./shell/App";

publishStyleNonce();
void restoreKept().then(() =>
  createRoot(document.getElementById("root")!).render(
    <StrictMode>
      <App />
    </StrictMode>,
  ),
);
