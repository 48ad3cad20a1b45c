declare module '*.css' {
  const text: string;
  export default text;
}
declare module '*.svg' {
  const text: string;
  export default text;
}
declare module '*/dashboard.js' {
  const text: string;
  export default text;
}
