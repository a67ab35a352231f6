@echo off
rem The jbtl command on Windows. It needs JDK 25 in JAVA_HOME or on the PATH.
setlocal
set "JBTL_JAVA=java"
if defined JAVA_HOME set "JBTL_JAVA=%JAVA_HOME%\bin\java"
"%JBTL_JAVA%" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar "%~dp0..\jbtl.jar" %*
exit /b %ERRORLEVEL%
