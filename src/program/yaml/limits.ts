// The largest programs that are run.

/** The longest program file, in characters. */
export const MAX_PROGRAM_LENGTH = 16 * 1024 * 1024;
/** The most characters and items in one value, counting what variables repeat. */
export const MAX_VALUE_SIZE = 128 * 1024 * 1024;
/** The most that one run's values come to: each that is computed with, and each that is sent to the engine. */
export const MAX_TOTAL_SIZE = 256 * 1024 * 1024;
export const TOTAL_TOO_LARGE = `Together, the program's values are larger than the limit of ${MAX_TOTAL_SIZE} characters`;
/** What other things count towards that total, in line with the memory that they take. */
export const COSTS = { item: 48, collection: 256, expression: 128, declaration: 512, resource: 2048 };
/** The most bytes in one archive that is made of assets. */
export const MAX_ARCHIVE_BYTES = 1024 * 1024 * 1024;
/** The most resources in a program, counting those inside components. */
export const MAX_RESOURCES = 200_000;
export const MAX_COMPONENT_DEPTH = 32;
/** The most problems that one run reports. */
export const MAX_PROBLEMS = 200;
/** The most names that one run compares in search of suggestions. */
export const MAX_COMPARISONS = 200_000;
/** The longest list that is made up to satisfy an index. */
export const MAX_STAND_IN_ITEMS = 256;
