# Not built or run yet. Run "mvn -Pnative package" first, on Linux with a glibc no newer than this image's.
FROM debian:13-slim
ADD target/waybill-2.0.0-native.tar.gz /opt/
RUN useradd --system --create-home --home-dir /var/lib/waybill waybill && chmod 700 /var/lib/waybill
USER waybill
WORKDIR /var/lib/waybill
ENV QUARKUS_HTTP_HOST=0.0.0.0
VOLUME /var/lib/waybill
EXPOSE 8080
ENTRYPOINT ["/opt/waybill-2.0.0/bin/waybill"]
