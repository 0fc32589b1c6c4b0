// Pulumi YAML for editors. Offsets count UTF-16 units from 0, and every result is plain data.
export { addAlias, type TextEdit } from "./alias-edit.ts";
export { type Completion, type Completions, complete } from "./completion.ts";
export { hideSecrets, SECRET_PLACEHOLDER } from "./hide-secrets.ts";
export { type Hover, hover } from "./hover.ts";
export { projectNameOf } from "./project.ts";
export { type Requirements, requirementsOf } from "./requirements.ts";
