# Not built or run yet. Run "mvn package" first.
FROM eclipse-temurin:21-jre
ADD target/waybill-1.0.0.tar.gz /opt/
RUN useradd --system --create-home --home-dir /var/lib/waybill waybill && chmod 700 /var/lib/waybill
USER waybill
WORKDIR /var/lib/waybill
ENV QUARKUS_HTTP_HOST=0.0.0.0
VOLUME /var/lib/waybill
EXPOSE 8080
ENTRYPOINT ["/opt/waybill-1.0.0/bin/waybill"]
