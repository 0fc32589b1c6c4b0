// `stackstep/yaml`: Pulumi YAML for editors.
export {
  addAlias,
  type Completion,
  type Completions,
  complete,
  type Hover,
  hideSecrets,
  hover,
  projectNameOf,
  type Requirements,
  requirementsOf,
  SECRET_PLACEHOLDER,
  type TextEdit,
} from "../program/yaml/language.ts";
