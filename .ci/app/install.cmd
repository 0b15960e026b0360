@echo off
rem Lets kernelviz open workspaces and tables for this user. Run it again if the folder moves.
set "CLASSES=HKCU\Software\Classes"
reg add "%CLASSES%\kernelviz.file" /ve /d "kernelviz workspace" /f
reg add "%CLASSES%\kernelviz.file\DefaultIcon" /ve /d "%~dp0kernelviz.exe,0" /f
reg add "%CLASSES%\kernelviz.file\shell\open\command" /ve /d "\"%~dp0kernelviz.exe\" \"%%1\"" /f
reg add "%CLASSES%\.kviz" /ve /d "kernelviz.file" /f
reg add "%CLASSES%\.csv\OpenWithProgids" /v "kernelviz.file" /d "" /f
