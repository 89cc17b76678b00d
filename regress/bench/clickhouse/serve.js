// Runs ClickHouse on a folder. Each line of input is a statement as a JSON string, and each line of output its rows or its error.
const { Session } = require("chdb");
const readline = require("node:readline");

const session = new Session(process.argv[2]);
readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    try {
      const lines = session.query(JSON.parse(line), "JSONCompactStringsEachRow").split("\n");
      console.log(JSON.stringify({ rows: lines.filter(Boolean).map((row) => JSON.parse(row)) }));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  })
  .on("close", () => session.close());
