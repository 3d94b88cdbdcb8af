// The portal's entry point.

import { render } from "preact";
import { watchSignInLinks } from "./api/session";
import { watchNavigation } from "./lib/router";
import { App } from "./shell/App";
import { restoreTheme } from "./shell/theme";

watchSignInLinks();
watchNavigation();
restoreTheme();
render(<App />, document.body);
