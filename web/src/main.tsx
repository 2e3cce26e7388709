import { render } from "preact";
import { App } from "./App";
import "./styles/base.css";
import "./styles/queue.css";
import "./styles/account.css";

render(<App />, document.body);
