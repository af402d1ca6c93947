"""The gRPC surface. Only this package sees a proto."""
