// The plurals in Pulumi's property names. They are not always English's, so no library gives them: `data` becomes
// `datas`.

const IRREGULAR = new Map(
  `atlas:atlases beef:beefs cafe:cafes foot:feet genus:genera goose:geese graffito:graffiti hero:heroes loaf:loaves
  money:monies mythos:mythoi numen:numina ox:oxen potato:potatoes tooth:teeth turf:turfs`
    .split(/\s+/)
    .map((pair) => pair.split(":") as [string, string]),
);

/** Only those that could name an attribute and that the endings below would change. */
const UNCHANGED = /^(equipment|information|nexus|people|chassis|.*(media|[nrlm]ese|deer|fish|pox|sheep))$/;

/** The first that matches applies. */
const ENDINGS: readonly (readonly [RegExp, string])[] = [
  [/quiz$/, "quizzes"],
  [/(?<=[ml])ouse$/, "ice"],
  [/(?<=matr|vert|ind)[ie]x$/, "ices"],
  [/(?<=x|ch|ss|sh|alias|buffalo|tomato)$/, "es"],
  [/(?<=[^aeiouy]|qu)y$/, "ies"],
  [/(?<=[^f])fe$|(?<=[lre])f$/, "ves"],
  [/(?<=s|ax|test)is$/, "es"],
  [/(?<=[ti])um$/, "a"],
  [/person$/, "people"],
  [/man$/, "men"],
  [/child$/, "children"],
  [/(?<=alumn|bacill|cact|foc|fung|nucle|radi|stimul|syllab|termin|vir)us$/, "i"],
  [/us$/, "uses"],
  [/(?<!s)$/, "s"],
];

export function plural(name: string): string {
  // Pulumi's rule for this ending drops the ending altogether.
  if (name.endsWith("hive")) return name.slice(0, -"hive".length);
  const ending = UNCHANGED.test(name) ? undefined : ENDINGS.find(([pattern]) => pattern.test(name));
  return IRREGULAR.get(name) ?? (ending ? name.replace(...ending) : name);
}
