import { render } from "preact";
import { App } from "./app/app";

const root = document.getElementById("console");
if (root) render(<App />, root);
