// What must hold of each project, by its folder's name: one run, or a list of them. play.ts says what a run may have.
import { ENGINE } from "./expect-engine.ts";
import { FUNCTIONS } from "./expect-functions.ts";
import { LANGUAGE } from "./expect-language.ts";
import { OPTIONS } from "./expect-options.ts";
import { PROVIDERS } from "./expect-providers.ts";
import { VALUES } from "./expect-values.ts";

export const EXPECTATIONS = { ...LANGUAGE, ...FUNCTIONS, ...VALUES, ...OPTIONS, ...PROVIDERS, ...ENGINE };
