"""Finding models, datasets and plug-ins by name, and running code that is not ours."""
