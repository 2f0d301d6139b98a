FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/zfeed . && mkdir /out/data

# This base has CA certificates, time zones and /tmp, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/zfeed /usr/local/bin/zfeed
COPY --from=build --chown=65532:65532 --chmod=700 /out/data /data
USER 65532:65532
ENV ZFEED_LISTEN=0.0.0.0:8080 ZFEED_DATA=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/zfeed"]
CMD ["serve"]
