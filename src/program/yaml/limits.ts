// The largest programs that are run.

/** The longest program file, in characters. */
export const MAX_PROGRAM_LENGTH = 16 * 1024 * 1024;
/** The most characters and items in one value, counting what variables repeat. */
export const MAX_VALUE_SIZE = 64 * 1024 * 1024;
/** The most resources in a program, counting those inside components. */
export const MAX_RESOURCES = 200_000;
export const MAX_COMPONENT_DEPTH = 32;
/** The most problems that one run reports. */
export const MAX_PROBLEMS = 200;
/** The longest list that is made up to satisfy an index. */
export const MAX_STAND_IN_ITEMS = 256;
