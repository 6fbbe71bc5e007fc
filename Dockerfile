# docs/install.md#docker says how to run this image.
FROM node:22-bookworm-slim AS node

FROM golang:1.27-bookworm AS build
COPY --from=node /usr/local/ /opt/node/
ENV PATH=/opt/node/bin:$PATH
WORKDIR /src
# Dependencies come first, so that a change to the code keeps their layers.
COPY go.mod go.sum ./
COPY web/.npmrc web/package.json web/package-lock.json web/
RUN go mod download && npm --prefix web ci --ignore-scripts
COPY . .
RUN make install DESTDIR=/out PREFIX=/usr/local

# The program is static. Alpine adds root certificates, and wget for the health check.
FROM alpine:3.22
RUN adduser -D -u 10001 cusp && mkdir -m 700 /data && chown 10001:10001 /data
COPY --from=build /out/ /
ENV CUSP_ADDR=0.0.0.0:2877 CUSP_EXPOSE=true XDG_DATA_HOME=/data
USER 10001:10001
VOLUME /data
EXPOSE 2877
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:2877/healthz"]
ENTRYPOINT ["cusp"]
CMD ["serve"]
