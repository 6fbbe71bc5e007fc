// Sends the requests in a file to the installed package, and prints the last answer's cost and body.
import { readFileSync } from "node:fs";
import { createService } from "cusp-search";

const service = await createService();
let answer;
for (const { method, path, body } of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  answer = await service.request(method, path, JSON.parse(body));
}
console.log(answer.headers["x-ms-azs-compute-units-consumed"], JSON.stringify(answer.body));
service.close();
