// What every template can use. The value of this script is a function that
// takes the variables as JSON and returns their scope.
(function () {
  const joinWords = (text) => text.split(/[-_\s]+/).map((word, i) => (i ? word.charAt(0).toUpperCase() + word.slice(1) : word)).join("");
  const withFirst = (text, change) => change(text.charAt(0)) + text.slice(1);
  const separate = (text, others, mark) => text.replace(/[a-z](?=[A-Z])/g, "$&" + mark).replace(others, mark).toLowerCase();

  const uppercase = (text) => text.toUpperCase();
  const lowercase = (text) => text.toLowerCase();
  const helpers = {
    uppercase,
    lowercase,
    camelCase: (text) => withFirst(joinWords(text), lowercase),
    pascalCase: (text) => withFirst(joinWords(text), uppercase),
    kebabCase: (text) => separate(text, /[\s_]+/g, "-"),
    snakeCase: (text) => separate(text, /[\s-]+/g, "_"),
  };

  const ignore = () => {};
  globalThis.console = { log: ignore, info: ignore, warn: ignore, error: ignore, debug: ignore };
  globalThis.include = () => {
    throw new Error("include() is not supported, since templates cannot read files");
  };

  const { parse } = JSON;
  const { hasOwn } = Object;
  return (json) => {
    const variables = parse(json);
    return {
      locals: () => ({ ...variables, ...helpers, helpers: { ...helpers } }),
      lookUp: (path) => path.split(".").reduce((at, key) => (at && typeof at === "object" && hasOwn(at, key) ? at[key] : undefined), variables),
    };
  };
})();
