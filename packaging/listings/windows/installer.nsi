# The Windows bundle as an installer for one user, which winget can run. Its portable type takes
# only an .exe, and would put the version in the path that clients' settings hold.
#
# makensis -NOCD -DVERSION=V -DPUBLISHER=OWNER -DBUNDLE=FOLDER -DOUT=FILE installer.nsi

Unicode true
Name "chatmem ${VERSION}"
OutFile "${OUT}"
RequestExecutionLevel user
SetCompressor lzma
AllowSkipFiles off

!include LogicLib.nsh

# The key's name is the ProductCode in winget's manifest, which also explains the exit code.
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\chatmem"
!define IN_USE 3
!define PYTHON '"$INSTDIR\python\python.exe" -I'

LicenseData "${BUNDLE}\LICENSE"
Page license
Page instfiles
UninstPage uninstConfirm
UninstPage instfiles

!macro GiveUp code message
    MessageBox MB_ICONSTOP "${message}" /SD IDOK
    SetErrorLevel ${code}
    Quit
!macroend

# A running program cannot be opened for writing. One that is ending gets five seconds.
!macro RequireUnused program
    StrCpy $1 0
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${ElseIf} $1 >= 10
            !insertmacro GiveUp ${IN_USE} "chatmem is in use. Close your AI clients, and try again."
        ${EndIf}
        IntOp $1 $1 + 1
        Sleep 500
    ${Loop}
!macroend

!macro StopChatmem
    # Never a folder of the user's choice, since all of it gets deleted.
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\chatmem"
    ${If} ${FileExists} "$INSTDIR\python\python.exe"
        nsExec::ExecToLog '${PYTHON} -m chatmem stop'
        Pop $0
    ${EndIf}
    !insertmacro RequireUnused "$INSTDIR\python\python.exe"
    !insertmacro RequireUnused "$INSTDIR\python\pythonw.exe"
!macroend

!macro EditPath action
    nsExec::ExecToLog '${PYTHON} "$INSTDIR\user_path.py" ${action} "$INSTDIR\bin"'
    Pop $0
    # WM_SETTINGCHANGE to every window, so that new terminals get the new PATH.
    SendMessage 0xFFFF 0x1A 0 "STR:Environment" /TIMEOUT=2000
!macroend

Section
    !insertmacro StopChatmem
    RMDir /r "$INSTDIR"
    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}\*"
    File "${__FILEDIR__}\user_path.py"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${ENTRY}" DisplayName chatmem
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" Publisher "${PUBLISHER}"
    WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
    !insertmacro EditPath add
    ${If} $0 != 0
        !insertmacro GiveUp 2 "PATH could not be changed. Add $INSTDIR\bin to it yourself."
    ${EndIf}
SectionEnd

# The user's chats lie elsewhere, and stay.
Section Uninstall
    !insertmacro StopChatmem
    !insertmacro EditPath remove
    RMDir /r "$INSTDIR"
    DeleteRegKey HKCU "${ENTRY}"
SectionEnd
