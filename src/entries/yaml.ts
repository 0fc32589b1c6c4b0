// `stackstep/yaml`: Pulumi YAML for editors. Offsets count UTF-16 units from 0, and every result is plain data.
export { addAlias, type TextEdit } from "../program/yaml/alias-edit.ts";
export { type Completion, type Completions, complete } from "../program/yaml/completion.ts";
export { hideSecrets, isSecretName, SECRET_PLACEHOLDER } from "../program/yaml/hide-secrets.ts";
export { type Hover, hover } from "../program/yaml/hover.ts";
export { addImported } from "../program/yaml/import/paste.ts";
export { projectConfigOf, projectNameOf } from "../program/yaml/project.ts";
export { type Requirements, requirementsOf } from "../program/yaml/requirements.ts";
