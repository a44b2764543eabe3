ARG BUILDER=rust:1.95-bookworm
FROM ${BUILDER} AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
# Naming the target keeps the static linking away from build scripts and proc-macros, which cannot take it.
RUN target=$(rustc --print host-tuple) \
    && RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked --target "$target" \
    && cp "target/$target/release/hostorder" /hostorder

FROM scratch
COPY --from=build /hostorder /hostorder
USER 65532:65532
ENV HOSTORDER_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s CMD ["/hostorder", "health"]
ENTRYPOINT ["/hostorder"]
CMD ["serve"]
