package waybill.operate.web;

import java.util.Set;

/** A bean by which a feature names its paths that take a file of up to 10 MB. */
public record UploadPaths(Set<String> paths) {}
