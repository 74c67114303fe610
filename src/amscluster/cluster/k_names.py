"""The rules for choosing K, by name; a command's --help imports no more than this."""

RULES = ("elbow", "silhouette", "calinski_harabasz", "change_rate")
DEFAULT_RULE = "elbow"
