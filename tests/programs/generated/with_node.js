// Spends most of its time in inner(), below outer().
function inner(count) {
  return count < 2 ? 1 : inner(count - 1) + inner(count - 2);
}

function outer() {
  for (const until = process.cpuUsage().user + 300000; process.cpuUsage().user < until;) inner(25);
}

outer();
console.log(`/tmp/perf-${process.pid}.map`);
