"""How a query grows: each function offers the choices that may come next, and builds what was chosen."""
