// The scripts of the explorer share one scope, as do those of the live figures. The type checker sees them together,
// and finds undefined names.
module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
  { files: ["book/packages/editor.js"], languageOptions: { sourceType: "module" } },
];
