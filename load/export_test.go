package load

// FirstBytes lets tests write files that are larger than the sample.
const FirstBytes = sampleBytes
