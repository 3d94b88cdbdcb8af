import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Caller } from "./types";

export const CallerContext = createContext<Caller>({ role: "", admin: false, personas: [] });
export const useCaller = () => useContext(CallerContext);
