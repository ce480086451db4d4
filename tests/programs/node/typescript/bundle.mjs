// Builds dist/main.cjs with webpack, minified. The argument is webpack's `devtool`.
import webpack from "webpack";

const configuration = {
  mode: "production",
  target: "node",
  devtool: process.argv[2],
  entry: "./src/main.ts",
  output: { filename: "main.cjs" },
  module: { rules: [{ test: /\.ts$/, loader: "swc-loader", options: { jsc: { target: "es2022" } } }] },
};
webpack(configuration, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
});
