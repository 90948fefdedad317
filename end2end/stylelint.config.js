// Run from the project's root, for the sheets in `style` and `server`.

export default {
  extends: ["stylelint-config-standard"],
  rules: {
    // Rules are grouped by what they style, and not by the weight of their selectors.
    "no-descending-specificity": null,
    // A label's text changes with its wording and its language.
    "selector-attribute-name-disallowed-list": ["aria-label", "title", "alt", "placeholder"],
  },
};
