"""Every output format, each a function of the one Report. A format's module is imported only when it is used."""
