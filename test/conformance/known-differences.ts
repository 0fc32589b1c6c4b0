export const KNOWN_DIFFERENCES = [];
