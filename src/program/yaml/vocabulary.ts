// The words of the language, each with what editors say of it.

export const SECTIONS = {
  name: "The project's name.",
  runtime: "Always `yaml`.",
  description: "What the project is for.",
  config: "Values that differ between stacks, with their types and defaults.",
  variables: "Named values, computed once.",
  resources: "The resources that should exist.",
  outputs: "The values that the stack exports.",
  components: "Reusable groups of resources, with inputs and outputs.",
};

/** The keys of a project file in any language. */
export const PROJECT_KEYS = [
  ...["name", "runtime", "description", "config", "main", "template", "packages", "plugins", "options", "backend"],
  ...["stackConfigDir", "author", "website", "license", "requiredPulumiVersion", "$schema"],
];

/** Fields of a project file that editors do not offer. */
export const OTHER_SECTIONS = [
  ...PROJECT_KEYS.filter((key) => !Object.hasOwn(SECTIONS, key)),
  ...["configuration", "pulumi", "namespace", "version"],
];

export const COMPONENT_FIELDS = {
  description: SECTIONS.description,
  inputs: "The component's properties, declared as config is.",
  variables: SECTIONS.variables,
  resources: "The resources that each instance holds.",
  outputs: "The values that each instance exports.",
};

export const CONFIG_FIELDS = {
  type: "string, integer, number, boolean, array or object.",
  default: "The value for a stack that sets none.",
  secret: "Whether the value is encrypted in the state and hidden in plans.",
  description: "What the value is for.",
  items: "The type of an array's items.",
  value: "The value, for a key of another namespace such as `aws:region`.",
  name: "The key to read, where it differs from the name in the program.",
};

export const RESOURCE_FIELDS = {
  type: "The resource's type, as package:module:Name.",
  properties: "The resource's inputs.",
  options: "How the engine treats the resource.",
  name: "The name in the resource's URN, where it differs from its key.",
  get: "Reads an existing object without managing it.",
  defaultProvider: "Makes this provider serve every resource of its package that names no other.",
};

export const GET_FIELDS = {
  id: "The ID of the object to read.",
  state: "Further properties that help the provider to find it.",
};

export const OPTIONS = {
  additionalSecretOutputs: "Outputs to treat as secrets.",
  aliases: "Former names, types or parents, so that a rename keeps the resource.",
  customTimeouts: "How long a create, update, delete or read may take, such as `30m`.",
  deleteBeforeReplace: "On a replacement, delete the old object first.",
  deletedWith: "A resource whose deletion also removes this one, so no delete call is made.",
  dependsOn: "Resources that must exist first, beyond those that the properties refer to.",
  envVarMappings: "For a provider: environment variables, each with the name that its plugin gets it under.",
  hideDiffs: "Property paths whose changes are not displayed.",
  ignoreChanges: "Property paths whose changes cause no update.",
  import: "The ID of an existing object to adopt, in place of creating one.",
  parent: "The resource that this one is nested under. It is part of the URN.",
  pluginDownloadURL: "Where the provider's plugin comes from.",
  protect: "Refuse to delete or replace the resource.",
  provider: "The provider resource that manages this one.",
  providers: "Providers for the resources inside a component.",
  replaceOnChanges: "Property paths whose changes force a replacement.",
  replaceWith: "Resources whose replacement also replaces this one.",
  replacementTrigger: "A value whose change forces a replacement.",
  retainOnDelete: "On a delete, forget the resource and leave its object.",
  version: "The version of the provider's plugin.",
};

export const TIMEOUT_FIELDS = {
  create: "The longest that a create may take.",
  update: "The longest that an update may take.",
  delete: "The longest that a delete may take.",
  read: "The longest that a read may take.",
};

export const ALIAS_FIELDS = {
  name: "The former name.",
  type: "The former type.",
  parent: "The former parent, as a resource or a URN.",
  noParent: "It had no parent.",
  stack: "The former stack.",
  project: "The former project.",
  urn: "The whole former URN.",
};

export const INVOKE_FIELDS = {
  function: "The provider function's token.",
  arguments: "The function's arguments.",
  return: "The one field of the result to keep.",
  options: "Which provider answers, and what must exist first.",
};

export const INVOKE_OPTIONS = {
  dependsOn: "Resources that must exist before the function is called.",
  parent: "A resource whose provider is used.",
  provider: "The provider resource that answers.",
  version: OPTIONS.version,
  pluginDownloadURL: OPTIONS.pluginDownloadURL,
};

export const BUILTINS = {
  "fn::invoke": "Calls a provider function.",
  "fn::join": "[delimiter, list]: joins strings.",
  "fn::split": "[delimiter, string]: splits a string into a list.",
  "fn::select": "[index, list]: one item of a list.",
  "fn::toJSON": "A value as JSON text.",
  "fn::toBase64": "A string in base64.",
  "fn::fromBase64": "The string that base64 text encodes.",
  "fn::secret": "Marks a value as secret.",
  "fn::unsecret": "A value without its secret mark.",
  "fn::readFile": "A file's text.",
  "fn::filebase64": "A file's bytes in base64.",
  "fn::filebase64sha256": "The SHA-256 of a file, in base64.",
  "fn::sha1": "The SHA-1 of a string, in hexadecimal.",
  "fn::length": "The length of a list, map or string.",
  "fn::singleOrNone": "The only item of a list, or null if it is empty.",
  "fn::pulumiResourceName": "A resource's name.",
  "fn::pulumiResourceType": "A resource's type.",
  "fn::stringAsset": "An asset that holds this text.",
  "fn::fileAsset": "An asset that holds a file.",
  "fn::remoteAsset": "An asset at a URL.",
  "fn::fileArchive": "An archive of a folder, or of a .zip, .jar, .tar, .tgz or .tar.gz file.",
  "fn::remoteArchive": "An archive at a URL.",
  "fn::assetArchive": "An archive of named assets and archives.",
  "fn::stackReference": "[stack, output]: another stack's output. Prefer a `pulumi:pulumi:StackReference` resource.",
};

export const PULUMI_VARIABLE = {
  project: "The project's name.",
  stack: "The stack's name.",
  organization: "The organization's name.",
  cwd: "The program's folder.",
  rootDirectory: "The project's folder.",
};
