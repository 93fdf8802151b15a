package waybill.operate.console;

import io.quarkus.oidc.OidcRequestContext;
import io.quarkus.oidc.OidcTenantConfig;
import io.quarkus.oidc.OidcTenantConfigBuilder;
import io.quarkus.oidc.TenantConfigResolver;
import io.quarkus.oidc.runtime.OidcTenantConfig.ApplicationType;
import io.quarkus.tls.BaseTlsConfiguration;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.smallrye.mutiny.Uni;
import io.vertx.core.net.TrustOptions;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.connect.account.NetworkSettings;
import waybill.operate.api.ApiServices;
import waybill.operate.auth.SsoProvider;

/** Gives Quarkus OIDC the provider in {@code waybill.oidc.*}, for the one path that uses it. */
@Singleton
final class SsoTenant implements TenantConfigResolver {
  private final Provider<ApiServices> api;
  private final TlsConfigurationRegistry tls;
  private @Nullable OidcTenantConfig tenant;

  SsoTenant(Provider<ApiServices> api, TlsConfigurationRegistry tls) {
    this.tls = tls;
    this.api = api;
  }

  @Override
  public synchronized Uni<OidcTenantConfig> resolve(
      RoutingContext request, OidcRequestContext<OidcTenantConfig> unused) {
    if (tenant == null) {
      tenant = api.get().sso().map(this::tenant).orElse(null);
    }
    return Uni.createFrom()
        .optional(
            Optional.ofNullable(tenant)
                .filter(any -> request.normalizedPath().equals(SsoResource.PATH)));
  }

  private OidcTenantConfig tenant(SsoProvider sso) {
    String base = Objects.toString(api.get().publicUrl(), "").replaceAll("/+$", "");
    return reaching(sso.url(), sso.network())
        .tenantId("waybill")
        .applicationType(ApplicationType.WEB_APP)
        .clientId(sso.clientId())
        .credentials(sso.clientSecret())
        .roles()
        .roleClaimPath("none") // an OIDC session gets no role, so it opens only /sso
        .end()
        .authentication()
        .cookiePath(SsoResource.PATH)
        .redirectPath(base + SsoResource.PATH)
        .scopes("email", "profile")
        .pkceRequired()
        .stateSecret(Digest.of("state", sso.clientSecret()))
        .end()
        .build();
  }

  private OidcTenantConfigBuilder reaching(URI url, NetworkSettings network) {
    OidcTenantConfigBuilder config = OidcTenantConfig.authServerUrl(url.toString());
    network
        .proxyTo(url.getHost(), url.getPort() < 0 ? 443 : url.getPort())
        .ifPresent(
            proxy -> {
              if (proxy.username().isEmpty()) {
                config.proxy(proxy.host(), proxy.port());
              } else {
                config.proxy(proxy.host(), proxy.port(), proxy.username(), proxy.password());
              }
            });
    network
        .trust()
        .ifPresent(
            trust -> {
              tls.register(
                  "waybill",
                  new BaseTlsConfiguration() {
                    @Override
                    public TrustOptions getTrustStoreOptions() {
                      return TrustOptions.wrap(trust.manager());
                    }
                  });
              config.tlsConfigurationName("waybill");
            });
    return config;
  }
}
