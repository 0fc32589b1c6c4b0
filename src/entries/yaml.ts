// `stackstep/yaml`: Pulumi YAML for editors.
export * from "../program/yaml/language.ts";
