export function checkEqual(what, actual, expected) {
  if (actual !== expected) throw new Error(`Wrong answer: ${what} is ${actual}, and should be ${expected}.`);
}

export function checkCandidateCount(answer, expected) {
  checkEqual('the number of candidates', answer.allocation_requests.length, expected);
}
