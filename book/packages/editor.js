// CodeMirror, as an exercise needs it. The build bundles this with the packages beside it.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/**
 * @param {{parent: Element, code: string, label: string, typed: (code: string) => void, check: () => void}} settings
 * @returns {(code: string) => void} Replaces its text, without calling `typed`.
 */
export function editor({ parent, code, label, typed, check }) {
  let isReplacing = false;
  const view = new EditorView({
    parent,
    doc: code,
    extensions: [
      keymap.of([{ key: "Mod-Enter", run: () => (check(), true) }, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      pythonLanguage,
      indentUnit.of("    "),
      indentOnInput(),
      history(),
      lineNumbers(),
      bracketMatching(),
      // A full-width space cannot be told from two ordinary ones.
      highlightSpecialChars({ addSpecialChars: /[\u00a0\u3000]/ }),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && !isReplacing && typed(state.doc.toString())),
    ],
  });
  return (code) => {
    if (code === view.state.doc.toString()) return;
    isReplacing = true;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: code } });
    isReplacing = false;
  };
}
