GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
BENCH ?= -suite tpch,tpch:10,tpcds,events,weblog,pipeline,frames,sweep,files,transactions,routines,indexes,tracking,upkeep,partitions,replication,dashboard,lake,pressure,crowd \
	-clients 8 -cold -infer -clickhouse -cores -many-segments
SQLSMITH ?= -for 30m -seed 1
FUZZTIME ?= 10m
SEAWEEDFS ?= $(CURDIR)/.tools/seaweedfs
PYICEBERG ?= $(CURDIR)/.tools/pyiceberg
DELTALAKE ?= $(CURDIR)/.tools/deltalake
TRINO ?= $(CURDIR)/.tools/trino
TPCH ?= 1
HUDI_SAMPLES ?=
SPARK ?= $(CURDIR)/.tools/spark

.PHONY: build run dist test test-bench test-postgres test-clients test-console test-s3 test-lake-python test-lake test-spark test-sqlsmith test-full-disk test-long fuzz bench lint

build:
	go build -o bin/gpgo ./cmd/gpgo

run: build
	bin/gpgo serve

# Packs the binary with its manual, and proves that the archive runs the tour on its own.
dist:
	go build -buildvcs=auto -o bin/gpgo ./cmd/gpgo
	cmd/gpgo/dist.sh bin/gpgo dist

# The regression files run again with a hash that nearly always collides, tiny batches and no AVX2.
# That hash would take quadratic time on those with many keys.
test:
	go test ./...
	go test -tags weakhash,smallbatch,plainkernels -run 'TestRegressionFiles|TestRandomQueriesAcross|TestViewsEqual' \
		-skip 'TestRegressionFiles//many_keys' ./regress ./regress/incremental
	go test -race ./executor/... ./distribution/... ./storage/... ./session/... ./wire/...

# Proves the expected output on a scratch PostgreSQL 18, and compares random queries with it.
test-postgres:
	regress/with-postgres.sh go test -count 1 -timeout 2h -tags postgres -run OnPostgres ./regress/... ./sql/types/pattern

# Takes real clients through the same work on gpgo and on PostgreSQL. .ci/run names the packages that it needs.
test-clients:
	cd regress/clients/journeys && npm install --silent --no-package-lock --no-audit --no-fund
	regress/with-postgres.sh go test -count 1 -timeout 30m -tags clients ./regress/clients
	regress/with-postgres.sh go test -count 1 ./regress/files -run Restored

# Checks the console's types, and that its bundle is what its source builds. Then drives its pages in Chromium.
test-console:
	cd console/web && npm ci --silent --no-audit --no-fund && npm run --silent check
	go test -count 1 -tags browser ./regress/console -run Pages

# Checks exports and the benchmarks' answers, at a small scale, against DuckDB.
test-bench:
	cd regress/bench && go test -count 1 . && go run . -suite tpch,tpcds,events,ticks,weblog,pipeline,frames,files -scale 0.01 -runs 0

# Runs the tests of S3 against a real server, from conda-forge.
test-s3: $(SEAWEEDFS)
	go test -count 1 ./regress/files -run 'S3|Credentials' -weed $(SEAWEEDFS)/bin/weed

$(SEAWEEDFS):
	micromamba create --yes --quiet --prefix $@ --channel conda-forge seaweedfs=4.18

# Has other engines read published tables, and write tables for gpgo to read. This part needs no JVM.
test-lake-python: $(SEAWEEDFS) $(PYICEBERG) $(DELTALAKE)
	go test -count 1 ./regress/lake -run 'Pyiceberg|Wrote' -weed $(SEAWEEDFS)/bin/weed \
		-pyiceberg $(PYICEBERG)/bin/python -deltalake $(DELTALAKE)/bin/python -hudi-samples '$(HUDI_SAMPLES)'

test-lake: test-lake-python $(TRINO)
	go test -count 1 -timeout 2h ./regress/lake -run Trino -weed $(SEAWEEDFS)/bin/weed -trino $(TRINO) -tpch $(TPCH)

$(PYICEBERG):
	micromamba create --yes --quiet --prefix $@ --channel conda-forge pyiceberg=0.11.1 python=3.13 pyarrow sqlalchemy

$(DELTALAKE):
	micromamba create --yes --quiet --prefix $@ --channel conda-forge deltalake=1.5.0 python=3.12 pyarrow

$(TRINO):
	micromamba create --yes --quiet --prefix $@ --channel conda-forge trino-server=434

fuzz:
	for package in $$(go list ./format/... ./source/...); do \
		for target in $$(go test -list Fuzz $$package | grep ^Fuzz); do \
			go test -run - -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package || exit 1; \
		done; \
	done

# Reads exports with real Spark, from conda-forge.
test-spark: $(SPARK)
	cd regress/bench && export JAVA_HOME=$(SPARK)/lib/jvm && \
		go test -count 1 . -spark $(SPARK)/bin/python && go run . -scale 0.01 -runs 0 -spark $(SPARK)/bin/python

$(SPARK):
	micromamba create --yes --quiet --prefix $@ --channel conda-forge pyspark openjdk=17

# Looks for crashes, hangs and internal errors with Debian's package sqlsmith.
test-sqlsmith:
	go test -count 1 -timeout 0 -v -tags sqlsmith ./regress/sqlsmith -run SQLsmith $(SQLSMITH)

# Fills a real file system under the binary. It mounts a tmpfs, so it needs root.
test-full-disk:
	go test -count 1 -tags mount -run FullFileSystem ./regress/crash

test-long:
	GPGO_TEST_LONG=1 go test -count 1 -timeout 2h ./...

# Prints the table of docs/performance.md. The default suites need 24 GB of memory and 25 GB of disk.
bench: build
	cd regress/bench/clickhouse && npm install --silent --no-package-lock --no-audit --no-fund
	cd regress/bench && ../with-postgres.sh go run . -gpgo ../../bin/gpgo $(BENCH)

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	cd regress/bench && go vet ./... && $(GOLANGCI_LINT) run ./...
