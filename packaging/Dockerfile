# From the root of the checkout: docker build -f packaging/Dockerfile -t tenon .

FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/package

FROM debian:12-slim
RUN --mount=from=build,source=/src/build/package,target=/package \
    useradd --uid 10001 --user-group --create-home --home-dir /var/lib/tenon tenon \
    && apt-get update \
    && apt-get install -y --no-install-recommends /package/tenon_*.deb tini \
    && rm -rf /var/lib/apt/lists/*
ENV XDG_STATE_HOME=/var/lib
USER 10001:10001
# tini reaps what the programs of tools leave behind.
ENTRYPOINT ["tini", "--", "tenon"]
CMD ["serve", "-c", "/etc/tenon/tenon.yaml"]
