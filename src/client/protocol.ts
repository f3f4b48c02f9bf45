// Everything of a connection that needs the SDK, as one module to load late.
export { callFailure, connectFailure, isOutdated } from "./explain.ts";
export { invoke } from "./invoke.ts";
export { negotiate } from "./negotiate.ts";
