// Gives components the signed-in role and its rights, as catalog_whoami returned them.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Caller } from "./generated";

export const CallerContext = createContext<Caller>({ role: "", admin: false, personas: [], connections: {} });
export const useCaller = () => useContext(CallerContext);
