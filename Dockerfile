FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -o /out/gpgo ./cmd/gpgo && cmd/gpgo/notices.sh >/out/NOTICES

FROM debian:trixie-slim
# The client's package has psql and pg_isready, which first-start scripts and health checks call.
RUN apt-get update \
	&& apt-get install --yes --no-install-recommends ca-certificates postgresql-client \
	&& rm -rf /var/lib/apt/lists/* \
	&& groupadd --gid 999 gpgo \
	&& useradd --uid 999 --gid gpgo --home-dir /var/lib/gpgo gpgo \
	&& install -d -o gpgo -g gpgo /var/lib/gpgo /var/run/postgresql \
	&& mkdir /docker-entrypoint-initdb.d
COPY --from=build /out/gpgo /src/cmd/gpgo/docker-entrypoint.sh /usr/local/bin/
COPY --from=build /out/NOTICES /usr/share/doc/gpgo/
ENV PGDATA=/var/lib/gpgo/data GPGO_LISTEN=0.0.0.0
USER 999:999
VOLUME /var/lib/gpgo
EXPOSE 5432
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["serve"]
