/** Lets the user choose files. Resolves to none if they cancel. */
export function pickFiles(options: { multiple?: boolean; webkitdirectory?: boolean } = {}): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", ...options });
  return new Promise((resolve) => {
    input.addEventListener("change", () => resolve([...(input.files ?? [])]));
    input.addEventListener("cancel", () => resolve([]));
    input.click();
  });
}
