export const name = "Text";
