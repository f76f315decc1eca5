/** Each story's text, by its id. The build writes this module. */
declare const stories: Record<string, string | undefined>;
export default stories;
