@echo off
rem Written by labrig. Run this file to put the live generations on PATH, until the window is closed.
call :find_root
for %%s in (@SLOTS@) do call :enter %%s
set "_labrig_root="
set "_labrig_live="
exit /b 0

:find_root
for %%r in ("%~dp0@UP@") do set "_labrig_root=%%~fr"
exit /b

:enter
set /p _labrig_live=<"%_labrig_root%\live\@ENVIRONMENT@\%1"
rem This note keeps the generation from being pruned.
2>nul (echo.>"%_labrig_root%\holds\%_labrig_live:/=+%+shell-%USERNAME%")
set "_labrig_live=%_labrig_root%\generations\%_labrig_live:/=\%"
call "%%_labrig_live%%\enter.cmd"
if not exist "%_labrig_live%\pyvenv.cfg" goto programs
set "VIRTUAL_ENV=%_labrig_live%"
set "PATH=%_labrig_live%\Scripts;%PATH%"
exit /b

:programs
set "PATH=%_labrig_live%\bin;%PATH%"
exit /b
