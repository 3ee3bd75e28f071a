"""pytest, unittest, GoogleTest, CTest and JUnit XML."""
