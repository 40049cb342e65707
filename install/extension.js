// @ts-check
// Highlights asmbook's cells in JupyterLab and Notebook. This file is a module
// federation container written by hand, so that it needs no build step. The
// grammars come from package highlight, whose Lexer this file mirrors.

/** @typedef {{pattern: string, kind: string, next: string}} Rule */
/** @typedef {Record<string, {rules: Rule[], newline: string}>} Grammar */
/** @typedef {{name: string, title: string, mime: string, comment: string, grammar: Grammar}} Language */
/** @typedef {{string: string, pos: number, eol(): boolean}} Stream */
/** @typedef {{name: string}} Position */
/** @typedef {Record<string, Record<string, {get(): Promise<() => any>, loaded?: unknown}>>} SharedScope */

(() => {
  /** @type {Language[]} */
  const languages = [/* languages */];

  /**
   * CodeMirror's tag for each kind of token, chosen among those that Jupyter's themes colour.
   * @type {Record<string, string>}
   */
  const tags = {
    keyword: "keyword",
    register: "variableName.special",
    label: "variableName.definition.function",
    directive: "meta",
    command: "operator",
    number: "number",
    string: "string",
    comment: "comment",
  };

  /**
   * Makes a grammar into a CodeMirror stream parser.
   * @param {Language} language
   */
  function parser({ name, comment, grammar }) {
    const rules = Object.values(grammar).flatMap((state) => state.rules);
    const patterns = new Map(rules.map((rule) => [rule, new RegExp(rule.pattern, "iy")]));

    /** @type {(stream: Stream, position: Position) => string} */
    function advance(stream, position) {
      for (const rule of grammar[position.name].rules) {
        const pattern = /** @type {RegExp} */ (patterns.get(rule));
        pattern.lastIndex = stream.pos;
        const found = pattern.exec(stream.string);
        if (found) {
          stream.pos += found[found.length - 1].length;
          position.name = rule.next || position.name;
          return rule.kind;
        }
      }
      stream.pos++;
      return "";
    }

    return {
      name,
      languageData: { commentTokens: { line: comment } },
      /** @type {() => Position} */
      startState: () => ({ name: "line" }),
      /** @type {(stream: Stream, position: Position) => string | null} */
      token(stream, position) {
        const kind = advance(stream, position);
        if (stream.eol()) position.name = grammar[position.name].newline;
        return tags[kind] ?? null;
      },
    };
  }

  /** @type {SharedScope} */
  let scope = {};

  /**
   * Returns the application's own copy of a package.
   * @param {string} name
   * @returns {Promise<any>}
   */
  async function shared(name) {
    const versions = Object.values(scope[name]);
    return (await (versions.find((version) => version.loaded) ?? versions[0]).get())();
  }

  /** @returns {Promise<object>} */
  async function plugin() {
    const { IEditorLanguageRegistry } = await shared("@jupyterlab/codemirror");
    const { LanguageSupport, StreamLanguage } = await shared("@codemirror/language");
    return {
      id: "asmbook:highlighting",
      description: "Highlights ARM and MIPS assembly in asmbook's cells.",
      autoStart: true,
      requires: [IEditorLanguageRegistry],
      /** @type {(app: unknown, registry: {addLanguage(language: object): void}) => void} */
      activate(_app, registry) {
        for (const language of languages) {
          const load = async () => new LanguageSupport(StreamLanguage.define(parser(language)));
          registry.addLanguage({ name: language.name, displayName: language.title, mime: language.mime, load });
        }
      },
    };
  }

  const containers = (/** @type {any} */ (globalThis)._JUPYTERLAB ??= {});
  containers.asmbook = {
    /** @param {SharedScope} given */
    init(given) {
      scope = given;
    },
    /** @returns {Promise<() => object>} */
    async get() {
      const extension = { __esModule: true, default: await plugin() };
      return () => extension;
    },
  };
})();
